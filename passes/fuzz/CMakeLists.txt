file(GLOB sources CONFIGURE_DEPENDS *.c transformations/*.c)
add_library(whittle_fuzz STATIC ${sources})
target_link_libraries(whittle_fuzz PUBLIC whittle_ir PRIVATE whittle_xxhash)
