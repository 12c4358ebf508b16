file(GLOB sources CONFIGURE_DEPENDS *.c)
whittle_add_tests(fuzz SOURCES ${sources} ../corpus/checks.c ../results/harness.c
                  LIBRARIES whittle_generator)
add_dependencies(test_fuzz whittle VkLayer_whittle)
