#pragma once

// Names addresses in native code. It uses the symbols that a recording holds, and reads the binaries on disk
// for the rest. It is not thread-safe.

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <utility>

#include "format/records.h"
#include "symbols/process_code.h"

namespace jitscope::symbols {

class ElfSymbols;

class NativeSymbols {
 public:
  using Warn = std::function<void(const std::string&)>;

  struct Found {
    const format::NativeSymbol& symbol;  // Valid until the next call.
    bool is_new;                         // It has just been read from disk.
  };

  explicit NativeSymbols(Warn warn);
  ~NativeSymbols();

  void add(format::NativeSymbol symbol);
  Found look_up(const Module& module, Address address);

 private:
  struct Binary;

  Binary& binary(const std::string& path, const std::string& build_id);

  Warn warn_;
  std::map<std::string, std::map<std::string, std::unique_ptr<Binary>>> binaries_;  // By path, then build id.
};

}  // namespace jitscope::symbols
