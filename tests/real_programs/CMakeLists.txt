add_library(stopwatch_layer MODULE stopwatch.c)
target_link_libraries(stopwatch_layer PRIVATE whittle_vulkan_headers)
file(GENERATE OUTPUT ${PROJECT_BINARY_DIR}/tests/stopwatch/layer.json CONTENT [[
{
    "file_format_version": "1.1.0",
    "layer": {
        "name": "VK_LAYER_WHITTLE_stopwatch",
        "type": "GLOBAL",
        "library_path": "../libstopwatch_layer.so",
        "api_version": "1.4.0",
        "implementation_version": "1",
        "description": "Times the creation of shaders and pipelines"
    }
}
]])
