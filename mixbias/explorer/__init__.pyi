from .launch import Explorer as Explorer
from .launch import explore as explore
from .showing import show as show
from .site import export as export
