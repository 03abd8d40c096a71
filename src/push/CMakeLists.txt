# libcurl is loaded at run time, so only its headers are needed here.
find_path(CURL_INCLUDE_DIR curl/curl.h REQUIRED)
jitscope_layer(push USES jitscope_interop PRIVATE_USES ${CMAKE_DL_LIBS})
target_compile_definitions(jitscope_push PRIVATE JITSCOPE_VERSION="${PROJECT_VERSION}")
target_include_directories(jitscope_push SYSTEM PRIVATE ${CURL_INCLUDE_DIR})
