# Reading and replaying captures, for the commands and the tests.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(whittle_capture_reader STATIC ${sources})
target_link_libraries(whittle_capture_reader PUBLIC whittle_capture whittle_cli_support
                      whittle_settings whittle_jansson whittle_vulkan_loader whittle_xxhash m)
