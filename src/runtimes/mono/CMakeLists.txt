# What needs no Mono.
set(without_engine "symbols/|method_name|root_sources")
jitscope_layer(mono ONLY ${without_engine} USES jitscope_cil)
target_sources(jitscope_preload PRIVATE preload.c)

# It is linked to no Mono, and takes the functions of the one that it is loaded into.
pkg_check_modules(mono QUIET mono-2)
if(mono_FOUND)
  jitscope_agent(mono libmono-profiler-jitscope.so EXCEPT ${without_engine} USES jitscope_mono)
  target_include_directories(jitscope_mono_agent SYSTEM PRIVATE ${mono_INCLUDE_DIRS})
else()
  jitscope_leave_out(Mono libmono-profiler-jitscope.so libmono-2.0-dev)
endif()
