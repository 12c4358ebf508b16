file(GLOB sources CONFIGURE_DEPENDS *.c)
whittle_add_tests(package SOURCES ${sources})
add_dependencies(test_package product)
if(WHITTLE_SANITIZE)
  set(sanitizer_flags -fsanitize=${WHITTLE_SANITIZE})
endif()
target_compile_definitions(
  test_package PRIVATE CMAKE="${CMAKE_COMMAND}" GENERATOR="${CMAKE_GENERATOR}"
                       COMPILER="${CMAKE_C_COMPILER}" SANITIZER_FLAGS="${sanitizer_flags}")
