file(GLOB sources CONFIGURE_DEPENDS support/*.c)
add_library(whittle_cli_support STATIC ${sources})
target_link_libraries(whittle_cli_support PUBLIC whittle_passes whittle_spirv_tools)

file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(whittle ${sources})
target_link_libraries(whittle PRIVATE whittle_cli_support whittle_components whittle_jansson
                                      whittle_vulkan_loader whittle_xxhash m)
