jitscope_layer(launch
  SOURCES
    agents.cpp command.cpp control.cpp output_file.cpp process_stream.cpp process_watch.cpp recorder.cpp
    sampler_probe.cpp signal_forwarder.cpp
    snapshot_requests.cpp
  USES jitscope_channel jitscope_symbols)
