#include "interop/otlp/otlp_response.h"

#include <protozero/pbf_message.hpp>

#include "interop/otlp/otlp_fields.h"

namespace jitscope::interop {
namespace {

template <class Field>
std::string bytes_of_field(std::string_view body, Field field) {
  protozero::pbf_message<Field> reader(body.data(), body.size());
  return reader.next(field, protozero::pbf_wire_type::length_delimited) ? reader.get_bytes() : "";
}

}  // namespace

PartialSuccess read_otlp_success(std::string_view body) {
  using Field = otlp::PartialSuccess;
  try {
    const std::string partial = bytes_of_field(body, otlp::Response::partial_success);
    protozero::pbf_message<Field> reader(partial);
    return {reader.next(Field::rejected_profiles, protozero::pbf_wire_type::varint) && reader.get_int64() > 0,
            bytes_of_field(partial, Field::message)};
  } catch (const protozero::exception&) {
    return {};
  }
}

std::string read_otlp_failure(std::string_view body) {
  try {
    return bytes_of_field(body, otlp::Status::message);
  } catch (const protozero::exception&) {
    return "";
  }
}

}  // namespace jitscope::interop
