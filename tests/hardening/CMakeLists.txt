file(GLOB sources CONFIGURE_DEPENDS targets/*.c)
set(layer_sources hash.c log.c setting_sources.c structs.c)
list(TRANSFORM layer_sources PREPEND ${PROJECT_SOURCE_DIR}/layer/)
add_library(hardening_targets STATIC ${sources} ${layer_sources})
target_link_libraries(hardening_targets PUBLIC whittle_generator whittle_components)
target_link_options(hardening_targets INTERFACE LINKER:--wrap=log_open)

# scripts/harden instruments the whole build for libFuzzer, and only then can this be linked.
add_library(hardening_entry OBJECT libfuzzer.c)
target_link_libraries(hardening_entry PUBLIC hardening_targets)
if(CMAKE_C_FLAGS MATCHES fuzzer-no-link)
  add_executable(whittle-libfuzzer)
  target_link_libraries(whittle-libfuzzer PRIVATE hardening_entry)
  target_link_options(whittle-libfuzzer PRIVATE -fsanitize=fuzzer)
endif()

file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/libfuzzer\\.c$")
whittle_add_tests(hardening SOURCES ${sources} LIBRARIES hardening_targets)
