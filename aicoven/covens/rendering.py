from django.forms.renderers import TemplatesSetting


class FormRenderer(TemplatesSetting):
    """Makes `{{ form }}` the design system's form, with each error beside its field."""

    form_template_name = "forms/form.html"
    field_template_name = "forms/field.html"
