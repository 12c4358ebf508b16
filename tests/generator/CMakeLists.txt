file(GLOB sources CONFIGURE_DEPENDS *.c)
list(FILTER sources EXCLUDE REGEX "/(main|test_[a-z_]*)\\.c$")
add_library(whittle_generator STATIC ${sources})
target_include_directories(whittle_generator PUBLIC ${PROJECT_SOURCE_DIR})
target_include_directories(whittle_generator SYSTEM PRIVATE ${SPIRV_HEADERS_INCLUDE})

add_executable(whittle-generate main.c)
target_link_libraries(whittle-generate PRIVATE whittle_generator whittle_cli_support)

whittle_add_tests(generator SOURCES test_generator.c)
