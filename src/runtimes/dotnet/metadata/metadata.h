#pragma once

// Reads names from a module's metadata, through IMetaDataImport. Any thread may use it.

#include <string>
#include <string_view>
#include <vector>

#include "dotnet/clr/com.h"

namespace jitscope::dotnet {

struct TypeName {
  std::string name_space;
  std::vector<std::string> nesting;  // Outermost first. Empty if the type cannot be read.
};

struct Member {
  std::string name;
  Token owner = 0;
};

class Metadata {
 public:
  // Without `bytes` it uses the runtime's own reader. Asking for that makes the runtime convert the metadata
  // to a form that is slower to read, unless the module was made by Reflection.Emit.
  Metadata(ModuleId module, std::string_view bytes);
  Metadata(const Metadata&) = delete;
  Metadata& operator=(const Metadata&) = delete;
  ~Metadata();

  TypeName type(Token token) const;
  Member method(Token token) const;
  Member field(Token token) const;

  // The method that holds the statements of an iterator or an async method. For others, the method itself.
  Token body_of(Token token) const;

 private:
  void* reader_ = nullptr;
};

}  // namespace jitscope::dotnet
