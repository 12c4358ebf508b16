# libwhittle, shared and static, with its header and its pkg-config and CMake package files.

target_compile_definitions(whittle_passes PRIVATE
                           "WHITTLE_API=__attribute__((visibility(\"default\")))")

# Both are made of one object in which only whittle_* is global, so that no name of the IR can
# collide with one of the program that embeds it.
set(objects $<TARGET_OBJECTS:whittle_ir> $<TARGET_OBJECTS:whittle_passes>)
if(CMAKE_C_COMPILER_ID STREQUAL "GNU")
  set(finish_lto -flinker-output=nolto-rel)
endif()
add_custom_command(
  OUTPUT whittle.o
  COMMAND ${CMAKE_C_COMPILER} -r -nostdlib ${finish_lto} -o whittle.o ${objects}
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden whittle.o
  DEPENDS whittle_ir whittle_passes
  COMMAND_EXPAND_LISTS VERBATIM)

add_library(whittle_static STATIC whittle.o)
add_library(whittle_shared SHARED whittle.o)
add_dependencies(whittle_shared whittle_static) # or Make would build whittle.o twice at once
target_link_libraries(whittle_shared PRIVATE m)
target_link_libraries(whittle_static INTERFACE m)
target_link_options(whittle_shared PRIVATE LINKER:-Bsymbolic)
set_target_properties(whittle_shared whittle_static PROPERTIES OUTPUT_NAME whittle LINKER_LANGUAGE C)
set_target_properties(whittle_shared PROPERTIES EXPORT_NAME whittle VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
add_dependencies(product whittle_shared)

include(CMakePackageConfigHelpers)
write_basic_package_version_file(WhittleConfigVersion.cmake COMPATIBILITY SameMinorVersion)
configure_file(cmake/whittle.pc.in whittle.pc @ONLY)

install(TARGETS whittle_shared whittle_static EXPORT Whittle DESTINATION lib
        INCLUDES DESTINATION include)
install(EXPORT Whittle NAMESPACE Whittle:: FILE WhittleConfig.cmake DESTINATION lib/cmake/Whittle)
install(FILES ${PROJECT_BINARY_DIR}/WhittleConfigVersion.cmake DESTINATION lib/cmake/Whittle)
install(FILES ${PROJECT_BINARY_DIR}/whittle.pc DESTINATION lib/pkgconfig)
install(FILES include/whittle.h DESTINATION include)
