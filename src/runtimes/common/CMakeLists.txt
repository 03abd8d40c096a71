jitscope_layer(common
  USES jitscope_api jitscope_arch ${CMAKE_DL_LIBS}
  PRIVATE_USES jitscope_injection jitscope_script_text tsl::robin_map)

include(${JITSCOPE_ARCH_DIR}/common/dependencies.cmake OPTIONAL)
