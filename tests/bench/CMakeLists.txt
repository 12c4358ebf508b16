file(GLOB sources CONFIGURE_DEPENDS *.c)
add_executable(whittle-bench ${sources})
target_link_libraries(whittle-bench PRIVATE whittle_test_support whittle_generator
                      whittle_spirv_tools_opt ${CMAKE_DL_LIBS})
target_compile_definitions(whittle-bench PRIVATE BENCH_LAYER="$<TARGET_FILE:VkLayer_whittle>"
                           BENCH_TOOL="$<TARGET_FILE:whittle>"
                           BENCH_CLIENT="$<TARGET_FILE:repro_client>"
                           BENCH_EXAMPLE="${PROJECT_SOURCE_DIR}/examples/search.spvasm")
add_dependencies(whittle-bench VkLayer_whittle whittle repro_client)

# The peer is a current SPIRV-Tools. One without this function is too old to be a fair one.
file(STRINGS ${SPIRV_TOOLS_INCLUDE}/spirv-tools/libspirv.h peer_is_current
     REGEX WhilePreservingTheInterface)
if(peer_is_current)
  target_compile_definitions(whittle-bench PRIVATE BENCH_HAS_PEER)
endif()
