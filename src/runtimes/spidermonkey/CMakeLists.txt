# What needs no SpiderMonkey.
jitscope_layer(spidermonkey SOURCES frame_label.cpp script_classes.cpp USES jitscope_common)
target_sources(jitscope_preload PRIVATE preload.c)

# It is not linked to libmozjs, on which a package of jitscope would then depend.
pkg_check_modules(mozjs QUIET mozjs-102)
if(mozjs_FOUND)
  jitscope_agent(spidermonkey spidermonkey-102.so
    SOURCES agent.cpp builtins.cpp context.cpp jit_frames.cpp stack_hook.cpp
    USES jitscope_spidermonkey)
  target_compile_options(jitscope_spidermonkey_agent PRIVATE -fno-rtti ${mozjs_CFLAGS})
else()
  jitscope_leave_out(SpiderMonkey spidermonkey-102.so libmozjs-102-dev)
endif()
