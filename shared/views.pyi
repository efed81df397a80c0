from fablewire.shared.api.views import *
