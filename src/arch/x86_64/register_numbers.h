#pragma once

// DWARF's numbers for the registers of x86-64.

namespace jitscope::elf {

constexpr unsigned kFp = 6;
constexpr unsigned kSp = 7;
constexpr unsigned kPc = 16;
constexpr unsigned kRegisterCount = 17;

// The column of an unwind table that has the return address.
constexpr unsigned kReturnAddressColumn = kPc;

}  // namespace jitscope::elf
