#pragma once

// Reads an assembly's PE file. It borrows the bytes and does not trust them: a damaged part gives an empty
// result.

#include <cstdint>
#include <string>
#include <string_view>

namespace jitscope::dotnet {

// The end of a table whose rows are in the order of their first words, from the first that has at least
// `word`.
std::string_view rows_from(std::string_view table, size_t row_size, uint64_t word);

class PeImage {
 public:
  PeImage() = default;
  // `is_flat` if the bytes are as in the file, and not each section at its relative address.
  PeImage(std::string_view bytes, bool is_flat);

  uint64_t size() const { return size_; }  // When it is not flat.
  std::string_view metadata() const;
  std::string_view function_table() const;  // The unwind table of its precompiled code.

  // The offset at which the last exception handler of the precompiled method at `address` ends, or 0.
  uint64_t end_of_handlers(uint64_t address) const;

  bool names_pdb(std::string_view guid) const;
  std::string embedded_pdb() const;

 private:
  std::string_view at(uint64_t address, uint64_t size) const;
  std::string_view part(std::string_view directories, unsigned index) const;
  std::string_view precompiled_part(uint64_t type) const;
  std::string_view debug_record(std::string_view start) const;

  std::string_view bytes_;
  bool is_flat_ = true;
  uint64_t size_ = 0;
  std::string_view directories_;
  std::string_view sections_;
  std::string_view methods_with_handlers_;
};

}  // namespace jitscope::dotnet
