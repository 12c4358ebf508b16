file(GLOB sources CONFIGURE_DEPENDS *.c)
whittle_add_tests(fuzz SOURCES ${sources} ../capture/harness.c ../corpus/checks.c
                  ../results/harness.c LIBRARIES whittle_generator)
add_dependencies(test_fuzz repro_client VkLayer_faulty VkLayer_whittle whittle)
