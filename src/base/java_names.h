#pragma once

// The names of Java types, as the JVM's agent and the reader of its heap dumps both show them.

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace jitscope {

// Turns a descriptor such as "[[I" or "Ljava/lang/String;" into "int[][]" or "java.lang.String".
inline std::string java_type_name(std::string_view descriptor) {
  constexpr std::string_view kLetters = "ZCFDBSIJ";
  constexpr std::array kPrimitives = {"boolean", "char", "float", "double", "byte", "short", "int", "long"};
  const size_t dimensions = std::min(descriptor.find_first_not_of('['), descriptor.size());
  std::string_view element = descriptor.substr(dimensions);
  if (element.size() == 1 && kLetters.find(element[0]) != std::string_view::npos) {
    element = kPrimitives[kLetters.find(element[0])];
  } else if (element.starts_with('L') && element.ends_with(';')) {
    element = element.substr(1, element.size() - 2);
  }
  // A hidden class has its address in its name, which would differ in each run.
  std::string name(element.substr(0, std::min(element.find("+0x"), element.find(".0x"))));
  std::replace(name.begin(), name.end(), '/', '.');
  for (size_t i = 0; i < dimensions; ++i) name += "[]";
  return name;
}

}  // namespace jitscope
