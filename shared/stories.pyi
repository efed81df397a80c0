from fablewire.shared.api.stories import *
