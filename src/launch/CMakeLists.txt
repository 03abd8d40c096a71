jitscope_layer(launch ALL_SOURCES
  USES jitscope_channel jitscope_symbols jitscope_perf_readers)
