add_library(mock_driver MODULE mock/driver.c mock/loader_interface.c)
target_include_directories(mock_driver PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(mock_driver PRIVATE whittle_vulkan_headers whittle_xxhash)
target_compile_options(mock_driver PRIVATE -Wno-unused-parameter)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/tests/mock_driver.json CONTENT [[
{
    "file_format_version": "1.0.0",
    "ICD": {"library_path": "./libmock_driver.so", "api_version": "1.3.0"}
}
]])

# The layer's own objects, linked so that a test sees some of the calls that they make.
add_library(probed_layer MODULE mock/probes.c)
whittle_link_layer(probed_layer)
foreach(function malloc calloc realloc strdup strndup asprintf open_memstream clock_gettime
                 pthread_mutex_lock vsnprintf hash_bytes hash_extend pass_optimize)
  target_link_options(probed_layer PRIVATE LINKER:--wrap=${function})
endforeach()
whittle_add_manifest(probed_manifest OUTPUT ${PROJECT_BINARY_DIR}/tests/probed/layer.json
                     LIBRARY ../libprobed_layer.so)

add_executable(layer_client mock/client.c)
target_link_libraries(layer_client PRIVATE whittle_cli_support whittle_vulkan_loader)

# Criterion cannot start under ThreadSanitizer, so the threaded runs are a program of their own.
add_executable(layer_threads threads/main.c fixture.c job.c)
target_link_libraries(layer_threads PRIVATE whittle_test_support)
add_dependencies(layer_threads VkLayer_whittle mock_driver)
whittle_add_test_command(layer_threads $<TARGET_FILE:layer_threads>)

file(GLOB sources CONFIGURE_DEPENDS *.c)
whittle_add_tests(layer SOURCES ${sources} ${PROJECT_SOURCE_DIR}/layer/handle_map.c
                  ${PROJECT_SOURCE_DIR}/layer/cache.c)
target_link_options(test_layer PRIVATE LINKER:--export-dynamic-symbol=probe_callback)
add_dependencies(test_layer VkLayer_whittle whittle mock_driver probed_layer probed_manifest
                 layer_client)
