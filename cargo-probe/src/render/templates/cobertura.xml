{%- macro rated(rates) -%}
line-rate="{{ rates.lines.rate }}" branch-rate="{{ rates.branches.rate }}" complexity="0"
{%- endmacro -%}

{%- macro listed(lines) -%}
<lines>
{%- for line in lines %}
<line number="{{ line.number }}" hits="{{ line.hits }}"
  {%- if line.branches %} branch="true" condition-coverage="{{ line.branches }}"
  {%- else %} branch="false"
  {%- endif %}/>
{%- endfor %}
</lines>
{%- endmacro -%}

<?xml version="1.0" encoding="UTF-8"?>
<coverage {{ rated(rates) }} lines-covered="{{ rates.lines.covered }}" lines-valid="{{ rates.lines.valid }}" branches-covered="{{ rates.branches.covered }}" branches-valid="{{ rates.branches.valid }}" version="{{ version }}" timestamp="{{ timestamp }}">
<sources>{% if source is not none %}<source>{{ source }}</source>{% endif %}</sources>
<packages>
{%- for package in packages %}
<package name="{{ package.name }}" {{ rated(package.rates) }}>
<classes>
{%- for class in package.classes %}
<class name="{{ class.path }}" filename="{{ class.path }}" {{ rated(class.rates) }}>
<methods>
{%- for method in class.methods %}
<method name="{{ method.name }}" signature="" {{ rated(method.rates) }}>
{{ listed(method.lines) }}
</method>
{%- endfor %}
</methods>
{{ listed(class.lines) }}
</class>
{%- endfor %}
</classes>
</package>
{%- endfor %}
</packages>
</coverage>
