#include "rules/workload/merchants.hpp"

#include <fmt/format.h>

#include <array>
#include <random>

namespace rules::workload {
namespace {

constexpr std::size_t blocked_entities = 10'000;
constexpr auto countries = std::to_array<std::string_view>({"US", "US", "US", "GB", "DE", "FR", "NL", "SG", "BR"});
constexpr auto blocked_countries =
    std::to_array<std::string_view>({"XA", "XB", "XC", "XD", "XE", "XF", "XG", "XH", "XI", "XJ"});

/// Names below `blocked_entities` are on the list.
std::string entity_name(std::size_t number) {
  static constexpr auto stems = std::to_array<std::string_view>(
      {"Alder", "Brightwater", "Cobalt", "Dunmore", "Elm", "Foxglove", "Granite Peak", "Harbour", "Isle", "Juniper"});
  static constexpr auto trades =
      std::to_array<std::string_view>({"Trading", "Logistics", "Foods", "Software", "Imports", "Labs", "Holdings"});
  static constexpr auto forms = std::to_array<std::string_view>({"Ltd", "GmbH", "Inc"});
  return fmt::format("{} {} {} {}", stems[number % stems.size()], trades[number % trades.size()], number,
                     forms[number % forms.size()]);
}

std::string unread_scalars(const Merchant& merchant) {
  std::string json;
  const std::uint32_t seed = Key(merchant.id).hash % 1000;
  for (std::uint32_t i = 0; i < 20; i += 4) {
    json += fmt::format(R"(,"attribute{}":"value {}","attribute{}":{},"attribute{}":{}.25,"attribute{}":{})", i,
                        seed + i, i + 1, seed * i, i + 2, seed, i + 3, (seed + i / 4) % 2 == 0);
  }
  return json;
}

}  // namespace

std::string merchant_id(std::size_t number) {
  return fmt::format("mer_{:08}", number);
}

std::vector<Merchant> generate_merchants(std::size_t count) {
  std::mt19937 random(1);
  const auto below = [&](std::size_t limit) { return static_cast<int>(random() % limit); };
  const auto name = [&](bool blocked) {
    return entity_name(below(blocked_entities) + (blocked ? 0 : blocked_entities));
  };

  std::vector<Merchant> merchants(count);
  for (std::size_t number = 0; number < count; ++number) {
    Merchant& merchant = merchants[number];
    merchant.number = number;
    merchant.id = merchant_id(number);
    merchant.name_is_blocked = below(5) == 0;
    merchant.legal_name = name(merchant.name_is_blocked);
    merchant.email_is_valid = below(5) != 0;
    merchant.email =
        fmt::format("accounts.{}@shop-{}{}", below(1000), number, merchant.email_is_valid ? ".example" : "");
    merchant.country = countries[below(countries.size())];
    merchant.submitted_country_is_blocked = below(5) == 0;
    merchant.submitted_country =
        merchant.submitted_country_is_blocked ? blocked_countries[below(blocked_countries.size())] : merchant.country;
    merchant.applicant_is_blocked = below(10) == 0;
    for (int left = 2 + below(7); left != 0; --left) {
      merchant.owners.push_back({name(merchant.owners.empty() && merchant.applicant_is_blocked), 1 + below(30)});
    }
    merchant.declares_ownership = below(8) != 0;
    merchant.direct_share = below(50);
    merchant.indirect_share = below(25);
    merchant.sanctions_score = below(4) == 0 ? below(101) : below(20);
  }
  return merchants;
}

std::string to_json(const Merchant& merchant) {
  std::string owners;
  for (const auto& owner : merchant.owners) {
    owners += fmt::format(R"({}{{"name":"{}","share":{}}})", owners.empty() ? "" : ",", owner.name, owner.share);
  }
  const std::string ownership =
      fmt::format(R"(,"ubo":{{"direct":{},"indirect":{}}})", merchant.direct_share, merchant.indirect_share);
  return fmt::format(R"({{"subject":{{"id":"{}","legalName":"{}","country":"{}","email":"{}"{}}},)"
                     R"("submission":{{"country":"{}","applicant":"{}","controlShare":25,"owners":[{}]{}}},)"
                     R"("sanctions":{{"score":{}}},"now":{}}})",
                     merchant.id, merchant.legal_name, merchant.country, merchant.email, unread_scalars(merchant),
                     merchant.submitted_country, merchant.owners.front().name, owners,
                     merchant.declares_ownership ? ownership : "", merchant.sanctions_score, now_ms);
}

std::string lists_json() {
  std::string json = R"({"blocked_countries":[)";
  for (const auto country : blocked_countries) json += fmt::format(R"("{}",)", country);
  json.back() = ']';
  json += R"(,"blocked_entities":[)";
  for (std::size_t number = 0; number < blocked_entities; ++number) json += '"' + entity_name(number) + "\",";
  json.back() = ']';
  return json + '}';
}

int screening_score(std::string_view name, std::string_view country) {
  return static_cast<int>((Key(name).hash ^ Key(country).hash) % 100);
}

void add_services(Engine& engine, Documents& documents) {
  engine.add_lists(documents.parse(lists_json()), "the built-in lists");

  const Value layout = documents.parse(R"({"status": "", "match": {"score": 0}})");
  engine.add_app("screening",
                 [layout, name_key = Key("name"), country_key = Key("country")](Value input, Scratch& scratch) {
                   const Value* name = find(input, name_key);
                   const Value* country = find(input, country_key);
                   if (name == nullptr || country == nullptr || !name->is(Kind::string) || !country->is(Kind::string)) {
                     return Value::error("the app screening needs the strings name and country as its input");
                   }
                   MapBuilder match(layout.items()[1].keys(), scratch);
                   match[0] = Value::integer(screening_score(name->text(), country->text()));
                   MapBuilder answer(layout.keys(), scratch);
                   answer[0] = Value::string("completed");
                   answer[1] = match.map();
                   return answer.map();
                 });
}

}  // namespace rules::workload
