from django import forms


class CovenForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"placeholder": "Acme", "autocomplete": "off"}))
