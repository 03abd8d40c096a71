#pragma once

#include <initializer_list>
#include <map>
#include <string>
#include <vector>

namespace jitscope::v8 {

// Looks for internal functions of V8, among the exports and then in the symbol table of its binary.
class SymbolSearch {
 public:
  // `names` are those of one function in the different versions.
  template <class Pointer>
  void add(Pointer& result, std::initializer_list<std::string> names) {
    add(reinterpret_cast<void**>(&result), names);
  }

  // Returns whether all were found.
  bool finish();

 private:
  void add(void** slot, std::initializer_list<std::string> names);

  std::map<std::string, size_t, std::less<>> hidden_;
  std::vector<void**> missing_;
};

}  // namespace jitscope::v8
