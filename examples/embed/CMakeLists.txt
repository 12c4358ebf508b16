# Builds against an installed Whittle: cmake -B build -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.22)
project(WhittleExample LANGUAGES C)

find_package(Whittle REQUIRED)

add_executable(optimize optimize.c)
target_link_libraries(optimize PRIVATE Whittle::whittle)

add_executable(optimize_static optimize.c)
target_link_libraries(optimize_static PRIVATE Whittle::whittle_static)
