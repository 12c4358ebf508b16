# The tests run a small Vulkan program under the layer, sometimes above a faulty driver.

whittle_compile_shaders(shaders)
file(GLOB sources CONFIGURE_DEPENDS client/*.c)
add_executable(capture_client ${sources} ${shaders})
target_compile_definitions(capture_client PRIVATE SHADER_FOLDER="${CMAKE_CURRENT_BINARY_DIR}")
target_link_libraries(capture_client PRIVATE whittle_cli_support whittle_vulkan_loader)

add_library(VkLayer_faulty MODULE faulty/faulty_driver.c)
target_link_libraries(VkLayer_faulty PRIVATE whittle_vulkan_headers)
file(GENERATE OUTPUT faulty/VkLayer_faulty.json INPUT faulty/VkLayer_faulty.json.in)

file(GLOB sources CONFIGURE_DEPENDS *.c)
whittle_add_tests(capture SOURCES ${sources})
add_dependencies(test_capture capture_client VkLayer_faulty VkLayer_whittle whittle)
