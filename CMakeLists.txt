cmake_minimum_required(VERSION 3.22)
project(Whittle VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A Vulkan layer that rewrites, captures, reduces and fuzzes shaders")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
option(BUILD_TESTING "Build the tests and benchmarks" ON)
option(WHITTLE_32_BIT_LAYER "Also build the layer for 32-bit x86 programs" OFF)
option(WHITTLE_LAYER_ONLY "Build nothing but the layer's library" OFF)
option(WHITTLE_WERROR "Treat warnings as errors" OFF)
set(WHITTLE_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_C_FLAGS_CHECKED "-O1 -g1")

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wshadow)
if(WHITTLE_WERROR)
  add_compile_options(-Werror)
endif()
if(WHITTLE_SANITIZE)
  add_compile_options(-fsanitize=${WHITTLE_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${WHITTLE_SANITIZE})
endif()

# The build tree has the shape of the installed one, so that the tool finds the layer in both.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
add_link_options(LINKER:--as-needed)

include(cmake/dependencies.cmake)

# All that is installed, without the tests.
add_custom_target(product)

add_subdirectory(ir)
add_subdirectory(passes)
add_subdirectory(passes/fuzz)
add_subdirectory(capture)
add_subdirectory(layer)
if(WHITTLE_LAYER_ONLY)
  return()
endif()

add_subdirectory(manifest)
add_subdirectory(cli/capture)
add_subdirectory(passes/reduce)

# What the tool's commands, and so the tests, are made of.
add_library(whittle_components INTERFACE)
target_link_libraries(whittle_components INTERFACE whittle_settings whittle_capture
                      whittle_capture_reader whittle_reduce whittle_fuzz)
add_subdirectory(cli)
include(cmake/library.cmake)
if(WHITTLE_32_BIT_LAYER)
  include(cmake/layer32.cmake)
endif()
include(cmake/package.cmake)

if(BUILD_TESTING)
  enable_testing()
  add_subdirectory(tests)
endif()
