/* The generated code of the hosts, for each architecture. Both functions keep a frame pointer. */
#ifndef JITSCOPE_TESTS_MACHINE_CODE_H
#define JITSCOPE_TESTS_MACHINE_CODE_H

#include <elf.h>

#ifdef __aarch64__
#define OWN_ELF_MACHINE EM_AARCH64
/* stp x29, x30, [sp, -16]!; mov x29, sp; BODY; ldp x29, x30, [sp], 16; ret */
#define FRAMED(body) "\xfd\x7b\xbf\xa9\xfd\x03\x00\x91" body "\xfd\x7b\xc1\xa8\xc0\x03\x5f\xd6"
#define COUNT_ARGUMENT_DOWN FRAMED("\x00\x04\x00\xf1\xe1\xff\xff\x54") /* 1: subs x0, x0, 1; b.ne 1b */
#define CALL_ARGUMENT FRAMED("\x00\x00\x3f\xd6")                       /* blr x0 */
#else
#define OWN_ELF_MACHINE EM_X86_64
/* push rbp; mov rbp, rsp; BODY; pop rbp; ret */
#define FRAMED(body) "\x55\x48\x89\xe5" body "\x5d\xc3"
#define COUNT_ARGUMENT_DOWN FRAMED("\x48\xff\xcf\x75\xfb") /* 1: dec rdi; jnz 1b */
#define CALL_ARGUMENT FRAMED("\xff\xd7")                   /* call rdi */
#endif

#define CODE_SIZE(code) (sizeof(code) - 1)

/* Copies one of the functions to `place`, a char*. */
#define PUT_CODE(place, code) \
  (__builtin_memcpy(place, code, CODE_SIZE(code)), __builtin___clear_cache(place, (place) + CODE_SIZE(code)))

#endif
