#include "format/stack_tree.h"

#include <algorithm>
#include <array>

namespace jitscope::format {
namespace {

constexpr size_t kMaxCallees = 32;
constexpr std::array<unsigned, 2> kRegionBits = {12, 18};

uint64_t child_key(uint32_t parent, uint32_t place) { return uint64_t{place} << 32 | parent; }

}  // namespace

std::vector<Address> StackTree::frames_of(uint32_t node) const {
  std::vector<Address> frames;
  for (; node != 0; node = parent_of(node)) frames.push_back(address_of(node));
  std::reverse(frames.begin(), frames.end());
  return frames;
}

void StackTree::clear() {
  nodes_.assign(1, {});
  places_.assign(1, {});
  ++serial_;
}

uint32_t StackTree::add_place(Address address) {
  places_.push_back({address});
  return place_count() - 1;
}

uint32_t StackTree::add_node(uint32_t parent, uint32_t place, bool is_listed) {
  std::vector<uint32_t>& callees = places_[nodes_[parent].place].callees;
  if (!is_listed && callees.size() < kMaxCallees) callees.push_back(place);
  nodes_.push_back({parent, place});
  return size() - 1;
}

uint32_t StackTree::read_child(uint32_t parent, BitReader& in) {
  const Place& caller = places_[nodes_[parent].place];
  const auto count = static_cast<uint32_t>(caller.callees.size());
  if (count > 0 && in.flag()) return add_node(parent, caller.callees[in.choice(count)], true);
  uint32_t place = 0;
  if (in.flag()) {
    const Address base = count > 0 ? places_[caller.callees[in.choice(count)]].address : caller.address;
    place = add_place(base + unzigzag(in.distance()));
  } else {
    place = in.choice(place_count());
    if (in.flag()) place = add_place(places_[place].address + unzigzag(in.distance()));
  }
  return add_node(parent, place, false);
}

uint32_t StackTreeWriter::find(uint32_t parent, Address address) const {
  const uint32_t place = places_.find(address);
  return place != 0 ? children_.find(child_key(parent, place)) : 0;
}

uint32_t StackTreeWriter::add(uint32_t parent, Address address, BitWriter& out) {
  const auto [place, is_new] = places_.intern(address);
  children_.intern(child_key(parent, place));
  const StackTree::Place& caller = tree_.places_[tree_.nodes_[parent].place];
  const std::vector<uint32_t>& callees = caller.callees;
  const size_t rank = std::find(callees.begin(), callees.end(), place) - callees.begin();
  const bool is_listed = !callees.empty() && out.flag(rank < callees.size());
  if (is_listed) {
    out.choice(rank, callees.size());
  } else if (is_new) {
    write_new_address(caller, address, out);
    tree_.add_place(address);
  } else {
    out.flag(false);
    out.choice(place, tree_.place_count());
    out.flag(false);
  }
  return tree_.add_node(parent, place, is_listed);
}

void StackTreeWriter::write_new_address(const StackTree::Place& caller, Address address, BitWriter& out) {
  const auto distance_from = [&](uint32_t place) { return zigzag(address - tree_.places_[place].address); };
  const std::vector<uint32_t>& callees = caller.callees;
  const auto nearest = std::min_element(callees.begin(), callees.end(), [&](uint32_t a, uint32_t b) {
    return distance_from(a) < distance_from(b);
  });
  const uint64_t near = callees.empty() ? zigzag(address - caller.address) : distance_from(*nearest);

  const uint32_t count = tree_.place_count();
  uint32_t neighbour = count - 1;
  for (const unsigned bits : kRegionBits) {
    const auto region = regions_.intern(address >> bits << bits | bits);
    if (region.is_new) newest_in_region_.push_back(neighbour);
    const uint32_t newest = std::exchange(newest_in_region_[region.number - 1], count);
    if (distance_from(newest) < distance_from(neighbour)) neighbour = newest;
  }
  const uint64_t far = distance_from(neighbour);

  if (out.flag(std::bit_width(callees.size()) + DistanceCode::size(near) <=
               std::bit_width(count) + DistanceCode::size(far))) {
    if (!callees.empty()) out.choice(nearest - callees.begin(), callees.size());
    out.distance(near);
  } else {
    out.choice(neighbour, count);
    out.flag(true);
    out.distance(far);
  }
}

void StackTreeWriter::clear() {
  tree_.clear();
  for (AddressTable* table : {&places_, &children_, &regions_}) table->clear();
  newest_in_region_.clear();
}

}  // namespace jitscope::format
