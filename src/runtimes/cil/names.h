#pragma once

// Turns the names that C# compilers generate back into the names in the source.

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <string_view>

namespace jitscope::cil {

// As in "System.Collections.Generic.List.Add". Lambdas, local functions, iterators and async methods are
// named after the method that they were written in. `types` is outermost first.
std::string name_as_written(std::string_view name_space, std::span<const std::string_view> types,
                            std::string_view method);

// If `type` is the state machine of an iterator or an async method, the name of that method; else "".
std::string_view origin_of_state_machine(std::string_view type);

// Besides its body and the lambdas in that, a state machine has only methods that the compiler made up.
bool is_machinery(std::string_view type, std::string_view method);

// The field behind the property Total is "<Total>k__BackingField".
std::string field_as_written(std::string_view field);

// The field that starts at the offset or, as a struct, has it inside; "" if there is none.
std::string_view field_at(const std::map<uint64_t, std::string>& fields, uint64_t offset);

}  // namespace jitscope::cil
