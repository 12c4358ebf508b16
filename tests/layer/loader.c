/* The layer's side of the loader's interface. */
#include "tests/layer/fixture.h"

#include "layer/settings.h"

#include <dlfcn.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

static const char *layer_library(void)
{
    return test_format("%s/lib/libVkLayer_whittle.so", test_variable("WHITTLE_TEST_BUILD"));
}

static bool is_hooked(const fixture *mock, const char *command)
{
    Dl_info place;
    cr_assert(dladdr((void *)vkGetDeviceProcAddr(mock->device, command), &place), "%s", command);
    return strstr(place.dli_fname, "libVkLayer_whittle") != NULL;
}

Test(loader, negotiation_is_the_only_export)
{
    void *library = dlopen(layer_library(), RTLD_NOW);
    cr_assert_not_null(library, "%s", dlerror());
    cr_assert_null(dlsym(library, "whittle_optimize"));
    cr_assert_null(dlsym(library, "vkGetInstanceProcAddr"));

    PFN_vkNegotiateLoaderLayerInterfaceVersion negotiate =
        dlsym(library, "vkNegotiateLoaderLayerInterfaceVersion");
    VkNegotiateLayerInterface offer = {.loaderLayerInterfaceVersion = 1};
    cr_assert_eq(negotiate(&offer), VK_ERROR_INITIALIZATION_FAILED);
    offer.loaderLayerInterfaceVersion = 9;
    cr_assert_eq(negotiate(&offer), VK_SUCCESS);
    cr_assert_eq(offer.loaderLayerInterfaceVersion, 2);
    cr_assert_not_null(offer.pfnGetInstanceProcAddr(NULL, "vkCreateInstance"));
    cr_assert_null(offer.pfnGetInstanceProcAddr(NULL, "vkCreateShaderModule"));
}

Test(loader, the_library_outlives_its_last_instance)
{
    fixture mock = fixture_open();
    fixture_close(&mock);
    cr_assert_not_null(dlopen(layer_library(), RTLD_NOW | RTLD_NOLOAD));
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__)
Test(loader, only_libc_is_needed)
{
    const char *argv[] = {"readelf", "--dynamic", layer_library(), NULL};
    const char *headers = test_run((cli_process_options){.argv = argv}).output;
    cr_assert_eq(count_in(headers, "(NEEDED)"), 1, "%s", headers);
    test_assert_contains(headers, "[libc.so.");
}
#endif

Test(loader, a_command_that_the_device_lacks_stays_absent)
{
    fixture mock = fixture_open_with(NULL, NULL);
    cr_assert(is_hooked(&mock, "vkCreateShaderModule"));
    cr_assert_null(vkGetDeviceProcAddr(mock.device, "vkCreateShadersEXT"));
    cr_assert_null(vkGetDeviceProcAddr(mock.device, "vkCreateRayTracingPipelinesKHR"));
    fixture_close(&mock);
}

Test(loader, hooks_that_the_settings_do_not_need_are_not_handed_out)
{
    fixture by_default = fixture_open();
    cr_assert(is_hooked(&by_default, "vkCreateComputePipelines"));
    cr_assert_not(is_hooked(&by_default, "vkDestroyShaderModule"));
    cr_assert_not(is_hooked(&by_default, "vkDestroyPipeline"));
    fixture_close(&by_default);

    set_setting("PASSES", "none");
    fixture idle = fixture_open();
    cr_assert_not(is_hooked(&idle, "vkCreateShaderModule"));
    cr_assert_not(is_hooked(&idle, "vkCreateComputePipelines"));
    fixture_close(&idle);
}

Test(loader, each_instance_has_its_own_settings)
{
    cli_module original = sample();
    cli_module rewritten = rewritten_by(original, "default");
    fixture mocks[12];
    for (int round = 0; round < 2; round++) {
        for (int i = 0; i < 12; i++) {
            set_setting("SKIP", (i + round) % 2 ? "all" : "none");
            mocks[i] = fixture_open();
        }
        for (int i = 0; i < 12; i++) {
            cr_assert(goes_down_as(&mocks[i], original, (i + round) % 2 ? original : rewritten));
            fixture_close(&mocks[i]);
        }
    }
}

Test(loader, a_failure_below_comes_up_and_leaves_nothing)
{
    fixture mock = fixture_open();
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pEnabledFeatures = &(VkPhysicalDeviceFeatures){0}};
    VkDevice refused;
    cr_assert_eq(vkCreateDevice(mock.physical_device, &info, NULL, &refused),
                 VK_ERROR_FEATURE_NOT_PRESENT);
    cr_assert(goes_down_as(&mock, sample(), rewritten_by(sample(), "default")));
    fixture_close(&mock);
}

Test(loader, the_manifest_offers_every_setting_to_configurator)
{
    json_t *manifest =
        json_load_file(test_format("%s/share/vulkan/explicit_layer.d/VkLayer_whittle.json",
                                   test_variable("WHITTLE_TEST_BUILD")),
                       0, NULL);
    json_t *settings;
    const char *extension;
    cr_assert_eq(json_unpack(manifest, "{s{s[{ss}] s{so}}}", "layer", "instance_extensions", "name",
                             &extension, "features", "settings", &settings),
                 0);
    cr_assert_str_eq(extension, "VK_EXT_layer_settings");

    size_t row = 0;
    for (; setting_table[row].key; row++) {
        const char *key;
        const char *variable;
        json_t *initial;
        cr_assert_eq(json_unpack(json_array_get(settings, row), "{ss ss so}", "key", &key, "env",
                                 &variable, "default", &initial),
                     0);
        cr_assert_str_eq(key, setting_table[row].key);
        cr_assert(text_is(text_of(variable), test_format("vk_whittle_%s", key)));
    }
    cr_assert_eq(json_array_size(settings), row);
    json_decref(manifest);
}
