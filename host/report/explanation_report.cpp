#include "report/explanation_report.hpp"

#include <fmt/format.h>

#include <cmath>

namespace host {
namespace {

std::string format_signed_value(double value, std::string_view unit) {
  return (value < 0 ? "-" : "+") + format_value(std::abs(value), unit);
}

Table make_function_cost_table(const std::string& title) {
  return {{{"added", true}, {"base", true}, {"new", true}, {"code"}, {"function"}, {"location"}}, {}, title};
}

Row make_function_cost_row(const FunctionCost& function, bool is_significant) {
  const std::string added = format_signed_value(function.new_ns - function.base_ns, "ns");
  return {{{is_significant ? added : "(" + added + ")", is_significant ? TextStyle::bad : TextStyle::faint},
           {format_value(function.base_ns, "ns")},
           {format_value(function.new_ns, "ns")},
           {!function.is_code_changed   ? "unknown"
            : *function.is_code_changed ? "changed"
                                        : "same"},
           {function.name},
           {function.location}}};
}

void add_explanation_notes(Page& page, const Cause& cause) {
  for (const ResourceCost& resource : cause.resources) {
    page.notes.push_back(
        {fmt::format("Of the added time, {} is {}: {} per operation, and {} in the base.",
                     format_value(resource.new_ns - resource.base_ns, "ns"),
                     resource.kind == ResourceCost::Kind::kernel ? "in the kernel" : get_resource_name(resource.kind),
                     format_value(resource.new_ns, "ns"), format_value(resource.base_ns, "ns"))});
  }
  if (!cause.limitation.empty())
    page.notes.push_back({fmt::format("No cause is named: {}.", cause.limitation), TextStyle::warning});
  for (const std::string& note : cause.notes) page.notes.push_back({fmt::format("Note: {}.", note), TextStyle::faint});
}

Table make_assembly_diff_table(const AssemblyDiff& assembly) {
  const std::string container = assembly.container.empty() ? "" : ", inlined into " + assembly.container;
  Table table{{{"- base, + new"}}, {}, "Assembly of " + assembly.function + container};
  for (const std::string& line : assembly.lines) {
    table.rows.push_back({{{line, line.starts_with('+')   ? TextStyle::bad
                                  : line.starts_with('-') ? TextStyle::good
                                                          : TextStyle::plain}}});
  }
  return table;
}

Table make_allocation_site_table(const std::vector<AllocationSite>& sites) {
  Table table{{{"added", true}, {"bytes", true}, {"function"}, {"location"}, {"called by"}},
              {},
              "Added allocations per operation"};
  for (const AllocationSite& site : sites) {
    table.rows.push_back({{{format_signed_value(site.new_count - site.base_count, "")},
                           {format_signed_value(site.new_bytes - site.base_bytes, "B")},
                           {site.function},
                           {site.location},
                           {site.callers.empty() ? "" : site.callers.back()}}});
  }
  return table;
}

Page make_explanation_page(const Explanation& explanation) {
  Page page{{fmt::format("{}: {} per operation, and {} in the base", explanation.label,
                         format_value(explanation.new_time_ns, "ns"), format_value(explanation.base_time_ns, "ns"))},
            fmt::format("{}; {}", explanation.context, format_count(explanation.sample_count, "sample"))};
  Table functions = make_function_cost_table("Self time per operation; in parentheses, no significant increase");
  for (const FunctionRow& row : explanation.functions)
    functions.rows.push_back(make_function_cost_row(row, row.is_significant));
  if (!functions.rows.empty()) page.tables.push_back(std::move(functions));
  if (!explanation.cause.assembly.lines.empty())
    page.tables.push_back(make_assembly_diff_table(explanation.cause.assembly));
  if (!explanation.allocation_sites.empty())
    page.tables.push_back(make_allocation_site_table(explanation.allocation_sites));
  if (const auto& heap = explanation.peak_heap) {
    page.notes.push_back(
        {fmt::format("Peak heap: {}, and {} in the base.{}", format_value(static_cast<double>(heap->new_bytes), "B"),
                     format_value(static_cast<double>(heap->base_bytes), "B"),
                     explanation.allocation_sites.empty() ? " No allocation was added." : "")});
  }
  add_explanation_notes(page, explanation.cause);
  return page;
}

Value make_explanation_document(const Explanation& explanation) {
  Value functions = Value::list();
  for (const FunctionRow& row : explanation.functions)
    functions.push(serialize_function_cost(row).set("significant", row.is_significant));
  Value sites = Value::list();
  for (const AllocationSite& site : explanation.allocation_sites) {
    sites.push(Value::map()
                   .set("function", site.function)
                   .set("location", Value::or_null(site.location))
                   .set("callers", site.callers)
                   .set("base", site.base_count)
                   .set("new", site.new_count)
                   .set("base_bytes", site.base_bytes)
                   .set("new_bytes", site.new_bytes));
  }
  const auto& heap = explanation.peak_heap;
  return make_json_document()
      .set("scenario", explanation.label)
      .set("base", explanation.base_time_ns)
      .set("new", explanation.new_time_ns)
      .set("samples", explanation.sample_count)
      .set("cause", serialize_cause(explanation.cause))
      .set("allocations", heap ? std::move(sites) : Value())
      .set("peak_heap", heap ? Value::map().set("base", heap->base_bytes).set("new", heap->new_bytes) : Value())
      .set("functions", std::move(functions));
}

}  // namespace

Report make_explanation_report(const Explanation& explanation) {
  return {.page = [&explanation] { return make_explanation_page(explanation); },
          .document = [&explanation] { return make_explanation_document(explanation); }};
}

void add_cause_to_page(Page& page, const Cause& cause, const std::string& title) {
  Table table = make_function_cost_table(title);
  for (const FunctionCost& function : cause.functions) table.rows.push_back(make_function_cost_row(function, true));
  if (!table.rows.empty()) page.tables.push_back(std::move(table));
  add_explanation_notes(page, cause);
}

}  // namespace host
