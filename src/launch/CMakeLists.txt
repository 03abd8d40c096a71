jitscope_layer(launch
  SOURCES
    agents.cpp carried_objects.cpp checkpoint.cpp command.cpp control.cpp file_series.cpp output_file.cpp
    perf_file_watch.cpp preload_path.cpp process_stream.cpp process_watch.cpp recorder.cpp sampler_probe.cpp
    signal_forwarder.cpp snapshot_requests.cpp unrecorded_processes.cpp
  USES jitscope_channel jitscope_symbols jitscope_perf_readers)
