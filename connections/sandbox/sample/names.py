"""What tests and the demo may rely on in the sample design."""

KEY, NAME = "FernwaySampleDesign001", "Fernway"
FOLDER_ID, FOLDER_NAME = "555", "Fernway app"
SCREENS_PAGE, COMPONENTS_PAGE = "0:1", "0:2"
SECTION, DESKTOP, MOBILE, TITLE, BUTTON, HERO = "1:1", "1:2", "1:3", "1:4", "1:5", "1:6"
BUTTON_SET, ICON = "2:1", "2:2"
TITLE_TEXT = "Where to next?"
HERO_IMAGE = "5a3f1c9e7b2d4086a1c3e5f7092b4d6f8a0c2e40"
