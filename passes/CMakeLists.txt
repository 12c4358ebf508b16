file(GLOB sources CONFIGURE_DEPENDS *.c optimize/*.c)
add_library(whittle_passes STATIC ${sources})
target_link_libraries(whittle_passes PUBLIC whittle_ir)
target_compile_definitions(whittle_passes PRIVATE WHITTLE_VERSION="${PROJECT_VERSION}")
