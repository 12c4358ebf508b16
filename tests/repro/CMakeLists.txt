# The tests go from a running program to a reproducer, above the faulty driver of tests/capture.

whittle_compile_shaders(shaders)
add_executable(repro_client client/main.c ${shaders})
target_link_libraries(repro_client PRIVATE whittle_test_support)

file(GLOB sources CONFIGURE_DEPENDS *.c)
whittle_add_tests(repro SOURCES ${sources} ../capture/harness.c)
add_dependencies(test_repro repro_client capture_client VkLayer_faulty VkLayer_whittle whittle)
