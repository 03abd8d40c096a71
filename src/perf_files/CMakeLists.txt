jitscope_layer(perf_files EXCEPT jitdump_reader USES jitscope_arch)

if(JITSCOPE_BUILD_PROGRAM)
  jitscope_layer(perf_readers ONLY jitdump_reader USES jitscope_perf_files)
endif()
