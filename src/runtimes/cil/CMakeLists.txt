# What Mono and .NET share: the names that C# compilers make up, and portable PDBs.
jitscope_layer(cil USES jitscope_common jitscope_base)
