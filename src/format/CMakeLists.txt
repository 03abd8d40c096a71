# What a program needs to write a recording of itself. It depends on no library.
set(for_reading "compression|output_file|reader|series_names")
jitscope_layer(writer EXCEPT ${for_reading} USES jitscope_base)

if(JITSCOPE_BUILD_PROGRAM)
  jitscope_layer(format ONLY ${for_reading} USES jitscope_writer fmt::fmt PRIVATE_USES PkgConfig::zstd)
endif()
