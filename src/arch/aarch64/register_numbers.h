#pragma once

// DWARF's numbers for the registers of arm64. x0 to x30 have their own.

namespace jitscope::elf {

constexpr unsigned kFp = 29;
constexpr unsigned kLr = 30;
constexpr unsigned kSp = 31;
constexpr unsigned kPc = 32;
constexpr unsigned kRegisterCount = 33;

// The column of an unwind table that has the return address.
constexpr unsigned kReturnAddressColumn = kLr;

}  // namespace jitscope::elf
