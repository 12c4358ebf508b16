# Tests of interestingness, for the tool's tests and for bench/compare.py.
add_executable(has-chains bench/has_chains.c)
target_link_libraries(has-chains PRIVATE whittle_ir)
add_executable(computes-word bench/computes_word.c)
target_link_libraries(computes-word PRIVATE whittle_test_support)

file(GLOB sources CONFIGURE_DEPENDS *.c)
whittle_add_tests(reduce SOURCES ${sources})
add_dependencies(test_reduce has-chains computes-word whittle)
