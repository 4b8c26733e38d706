<?xml version="1.0" encoding="UTF-8"?>
<testsuites>
<testsuite name="successor" tests="{{ cases.len() }}" failures="{{ self.count(TestOutcome::Failed) }}" errors="{{ self.count(TestOutcome::Error) }}" skipped="{{ self.count(TestOutcome::Skipped) }}" time="{{ self.seconds() }}">
{%- for (record, outcome) in cases %}
<testcase classname="successor" name="{{ self::text(record.name) }}" time="{{ self::seconds(record.elapsed_ns) }}">
{%- let message = self::text(record.outcome) %}
{%- match outcome %}
{%- when TestOutcome::Passed %}<system-out>{{ self::text(record.details) }}</system-out>
{%- when TestOutcome::Failed %}<failure type="{% if let Some(verdict) = record.verdict %}{{ verdict }}{% else %}FAIL{% endif %}" message="{{ message }}">{{ self::text(record.details) }}</failure>
{%- when TestOutcome::Error %}<error type="NO_VERDICT" message="{{ message }}">{{ self::text(record.details) }}</error>
{%- when TestOutcome::Skipped %}<skipped message="{{ message }}"/>
{%- endmatch -%}
</testcase>
{%- endfor %}
</testsuite>
</testsuites>
