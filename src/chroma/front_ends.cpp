#include "chroma/front_ends.hpp"

#include "base/fail.hpp"

namespace coverseek {
namespace {

constexpr std::pair<Feature, std::string_view> features[] = {
    {Feature::hpcp, "hpcp"}, {Feature::cens, "cens"}, {Feature::crema, "crema"}};

}  // namespace

std::string_view to_string(Feature feature) {
  return features[static_cast<std::size_t>(feature)].second;
}

Feature parse_feature(std::string_view name) {
  for (const auto& [feature, own] : features) {
    if (name == own) return feature;
  }
  fail<UsageError>("the feature '{}' is not one of hpcp, cens, crema", name);
}

std::string front_end_of(Feature feature) { return fmt::format("da-tacos-{}", to_string(feature)); }

std::optional<Feature> feature_of(std::string_view front_end) {
  for (const auto& [feature, name] : features) {
    if (front_end == front_end_of(feature)) return feature;
  }
  return {};
}

}  // namespace coverseek
