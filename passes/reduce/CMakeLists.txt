file(GLOB sources CONFIGURE_DEPENDS *.c finders/*.c)
add_library(whittle_reduce STATIC ${sources})
target_link_libraries(whittle_reduce PUBLIC whittle_passes PRIVATE whittle_xxhash)
