cmake_minimum_required(VERSION 3.22)
project(Whittle VERSION 0.1.0 LANGUAGES C)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The kind of build" FORCE)
endif()
option(BUILD_TESTING "Build the tests and benchmarks" ON)
option(WHITTLE_WERROR "Treat warnings as errors" OFF)
set(WHITTLE_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize=")

set(CMAKE_C_STANDARD 17)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_C_FLAGS_RELEASE "-O2 -DNDEBUG")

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

find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_path(SPIRV_HEADERS_INCLUDE spirv/unified1/spirv.core.grammar.json REQUIRED)

add_subdirectory(ir)
add_subdirectory(passes)
