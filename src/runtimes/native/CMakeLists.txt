# Programs without an adapter. The recorder reads the files that they write for perf.
target_sources(jitscope_preload PRIVATE preload.c)
