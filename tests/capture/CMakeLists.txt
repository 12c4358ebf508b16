# The tests run a small Vulkan program under the layer, sometimes above a faulty driver.

file(GLOB shaders CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/shaders shaders/*)
foreach(shader ${shaders})
  add_custom_command(
    OUTPUT ${shader}.spv
    COMMAND ${WHITTLE_GLSLANG} --quiet --target-env vulkan1.2 -o ${shader}.spv
            ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader}
    DEPENDS shaders/${shader}
    VERBATIM)
endforeach()
list(TRANSFORM shaders APPEND .spv)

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
