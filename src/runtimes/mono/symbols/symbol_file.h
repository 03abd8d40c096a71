#pragma once

// Readers for Mono's mdb files and for portable PDBs. They need no Mono.

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace jitscope::mono {

// The source of the IL from `offset` up to the next point.
struct SourcePoint {
  uint32_t offset = 0;
  uint32_t file = 0;
  uint32_t line = 0;  // 0 for code that the compiler has added.
};

// The source lines of an assembly. It borrows the file's bytes and does not trust them: a damaged part gives
// an empty result.
class SymbolFile {
 public:
  virtual ~SymbolFile() = default;

  // The 16 bytes that tie the file to one build of its assembly.
  virtual std::string_view guid() const = 0;
  virtual std::vector<SourcePoint> points_of(uint32_t method_token) const = 0;
  virtual std::string file_name(uint32_t file) const = 0;
};

// These return null for a file of another format.
std::unique_ptr<SymbolFile> open_mdb(std::string_view bytes);
std::unique_ptr<SymbolFile> open_portable_pdb(std::string_view bytes);

}  // namespace jitscope::mono
