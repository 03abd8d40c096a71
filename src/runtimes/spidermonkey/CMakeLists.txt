# What needs no SpiderMonkey.
set(without_engine "frames/frame_label|frames/known_scripts")
jitscope_layer(spidermonkey ONLY ${without_engine} USES jitscope_javascript)
target_sources(jitscope_preload PRIVATE preload.c)

# It is not linked to libmozjs, on which a package of jitscope would then depend.
pkg_check_modules(mozjs QUIET mozjs-102)
if(mozjs_FOUND)
  jitscope_agent(spidermonkey spidermonkey-102.so EXCEPT ${without_engine} USES jitscope_spidermonkey)
  target_compile_options(jitscope_spidermonkey_agent PRIVATE -fno-rtti ${mozjs_CFLAGS})
  # GCC does not see that a JS::Rooted takes its address back from the context.
  target_compile_options(jitscope_spidermonkey_agent PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-pointer>)
else()
  jitscope_leave_out(SpiderMonkey spidermonkey-102.so libmozjs-102-dev)
endif()
