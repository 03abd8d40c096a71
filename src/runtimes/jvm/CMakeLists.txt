# What needs no header of a JDK.
set(without_jdk "engine/|frames/")
jitscope_layer(jvm ONLY ${without_jdk} USES jitscope_common jitscope_base)
target_sources(jitscope_preload PRIVATE preload.c)

# JVMTI only ever gains functions, so the headers of any JDK from 11 on serve all versions.
file(GLOB jvmti_headers $ENV{JAVA_HOME}/include/jvmti.h /usr/lib/jvm/*/include/jvmti.h)
foreach(header ${jvmti_headers})
  file(STRINGS ${header} is_recent REGEX "JVMTI_VERSION_11")
  if(is_recent)
    cmake_path(GET header PARENT_PATH jdk_headers)
    break()
  endif()
endforeach()

if(jdk_headers)
  jitscope_agent(jvm jvm.so EXCEPT ${without_jdk} USES jitscope_jvm)
  target_include_directories(jitscope_jvm_agent SYSTEM PRIVATE ${jdk_headers} ${jdk_headers}/linux)
else()
  jitscope_leave_out(Java jvm.so default-jdk-headless)
endif()
